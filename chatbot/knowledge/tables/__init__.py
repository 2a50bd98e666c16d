"""The user's spreadsheets: typed columns, and the network that turns a question into a query on them."""
