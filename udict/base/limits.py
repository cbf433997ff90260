"""The sizes past which input is refused. Each lies far above real data; docs/data.md lists them."""

DEFAULT_WORDS = 200_000  # of a vector file; further ones are not refused, but read only with --limit
ENCODED_WORDS = 100_000  # of a language, unless --encoder-words says otherwise

LINE_BYTES = 4 * 2**20
VECTOR_WIDTH = 65_536
VECTOR_ROWS = 100_000_000
WORD_BYTES = 2_000  # a dictionary's word must fit in an entry of a Postgres index
PAIR_FILE_BYTES = 512 * 2**20
COLUMNS = 4_096
ENTRY_BYTES = 16 * 2**20  # of one entry in XML
XML_DEPTH = 100
MEMBERS_PER_MEANING = 2_000  # in one language; a meaning's pairs grow with the square of this
EXPANSION = 200  # unpacked bytes per packed byte ...
EXPANSION_FLOOR = 64 * 2**20  # ... once this many are unpacked
PATHS_PER_PIVOT = 100_000  # two-hop paths through one word; a word with more is passed over
