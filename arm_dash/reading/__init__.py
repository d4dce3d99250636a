"""From a file or a frame to baskets, with an account of every row."""
