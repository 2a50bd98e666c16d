"""Measurements of accuracy, speed and faults. They need a checkout installed with `pip install -e`."""
