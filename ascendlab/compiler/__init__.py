"""From a learner's source to something that runs: the front end, the rewrite, the build and its cache."""
