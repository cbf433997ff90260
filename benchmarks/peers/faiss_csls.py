"""Times exact CSLS with faiss's flat index. It runs in its own process, because faiss brings its own OpenBLAS.

Arguments: source.npy target.npy queries.npy SHARE. Work that is the same for every word is timed on 1/SHARE of them.
"""

import json
import sys
import time

import faiss
import numpy as np


def timed_search(keys, queries, k):
    index = faiss.IndexFlatIP(keys.shape[1])
    index.add(keys)
    queries = np.ascontiguousarray(queries)
    times = []
    for _ in range(2):
        started = time.perf_counter()
        index.search(queries, k)
        times.append(time.perf_counter() - started)
    return min(times)


source, target, queries = (np.load(path) for path in sys.argv[1:4])
share = int(sys.argv[4])
# With 1 appended to the queries and -r/2 to the targets, the inner product ranks as CSLS does.
extended_source, extended_target = (np.pad(rows, ((0, 0), (0, 1)), constant_values=1) for rows in (source, target))
times = {
    "table": share * timed_search(source, target[::share], 10),
    "every word": share * timed_search(extended_target, extended_source[::share], 10),
    "1": timed_search(extended_target, extended_source[queries], 1),
    "10": timed_search(extended_target, extended_source[queries], 10),
}
print(json.dumps(times))
