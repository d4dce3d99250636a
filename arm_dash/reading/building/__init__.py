"""Following a plan through every row: lines, cleaning, baskets and the account."""
