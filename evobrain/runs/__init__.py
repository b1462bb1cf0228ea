"""The run for each kind of world, assembled from the parts that the topics supply."""
