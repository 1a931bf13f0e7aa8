"""From a direction to motion: kinemes sampled from the emotions' HMMs, performed, timed and posed."""
