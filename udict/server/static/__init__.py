"""The pages of the server, as they are sent."""
