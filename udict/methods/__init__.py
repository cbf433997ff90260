"""Ways of learning the maps. Each is a `Method`, found through the entry point group `udict.methods`."""
