"""A study: from people's recordings to tables, statistics and a report."""
