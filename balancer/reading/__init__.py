"""Reading pages: extract, crawl and map, and the pages that a search reads."""
