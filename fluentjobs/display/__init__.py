"""How things look in a notebook. These modules take plain values, and are loaded on first use."""
