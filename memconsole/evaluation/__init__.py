"""Whether the probes and the memory earn their place: suite strength, attribution, admission and note shape."""
