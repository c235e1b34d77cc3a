"""From a page's bytes to its best passages. It uses neither Django nor the network."""
