"""Design the lines along which a jigsaw is cut."""
