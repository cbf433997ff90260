"""The kinds of evidence for a translation. Each is found through the entry point group `udict.evidence`."""
