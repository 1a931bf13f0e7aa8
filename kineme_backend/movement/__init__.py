"""Head movements in a take: finding them, writing them as annotations, and training a detector."""
