"""The published strategies, for comparison. They work on a full table of costs between sides."""
