"""The user's facts: their store, index, import and export."""
