"""The guide: one page that leads a person from the photos of loose pieces to the finished puzzle."""
