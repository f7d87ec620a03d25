"""Turn a picture and a cut into photos of loose pieces, with the truth about them."""
