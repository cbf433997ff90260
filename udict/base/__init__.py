"""What every other layer needs: errors, files, threads, settings, languages, progress and entry points."""
