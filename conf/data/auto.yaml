# Your own files, with nothing stated about them. The settings are in docs/data.md.
path: null
