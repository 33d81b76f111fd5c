"""The scan: crawl, read names and metadata, then analyse. `indexer.scan` is its front door."""
