"""The style and scripts that the exported page and the server share."""
