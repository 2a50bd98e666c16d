"""The way of a message: plan, ensemble, computing and phrasing."""
