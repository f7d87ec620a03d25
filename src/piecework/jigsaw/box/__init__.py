"""The picture on the box: where each piece lies on it, and what that says of the joins."""
