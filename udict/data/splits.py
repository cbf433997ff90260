"""The names of the parts into which pairs are split."""

SOURCE_SPLITS = ("train", "test")  # a dictionary's source is one or the other
DATASET_SPLITS = ("train", "validation", "test")  # only a data set holds validation pairs
