"""From a picture to the digits on it."""
