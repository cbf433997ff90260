"""fastText's binary models, read by gensim."""

import struct

from udict.base import limits
from udict.base.errors import bad_input
from udict.base.optional import require_gensim
from udict.data.subwords import Subwords
from udict.formats.readers.archives import Member
from udict.formats.readers.vectors_text import Batch, check_shape

MAGIC = struct.pack("<i", 793712314)
_HEADER = struct.Struct("<2i12id3i")  # magic and version; the training arguments; the dictionary's sizes


def read_model(member: Member, start: bytes, limit: int | None) -> tuple[Batch, Subwords | None]:
    require_gensim(f"{member}: a fastText model, unlike its .vec file,")
    from gensim.models.fasttext import load_facebook_vectors

    if member.inner or len(start) < _HEADER.size:
        raise bad_input(member, None, "this fastText model is in an archive, or cut off; unpack it, or fetch it again")
    header = _HEADER.unpack_from(start)
    width = header[2]
    buckets = header[10]
    words = header[16]
    check_shape(words + buckets, width, str(member))
    most_bytes = member.size * limits.EXPANSION if member.name.endswith("gz") else member.size
    if min(words, buckets) < 0 or 4 * width * (words + buckets) > most_bytes:
        raise bad_input(member, None, "this fastText model is cut off or quantised; fetch the full .bin or the .vec")
    try:
        model = load_facebook_vectors(str(member.path.absolute()))
    except Exception as error:  # gensim checks the file by assertions, among other ways
        raise bad_input(member, None, f"this fastText model cannot be read ({error!r}); give the .vec file") from None
    subwords = Subwords(model.vectors_ngrams, model.min_n, model.max_n) if model.bucket and model.max_n else None
    return ([word.encode() for word in model.index_to_key[:limit]], model.vectors[:limit]), subwords
