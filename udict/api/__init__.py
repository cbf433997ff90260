"""What the commands do, as functions on a `Home`."""
