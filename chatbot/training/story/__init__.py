"""The story MemNN in torch, its data and its export."""
