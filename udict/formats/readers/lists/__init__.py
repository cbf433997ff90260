"""Word lists as people keep them. A file becomes sheets, a sheet's columns are chosen, and its cells become words."""
