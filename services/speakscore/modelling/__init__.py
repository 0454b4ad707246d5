"""Training, evaluating and comparing models on rated answers. It may import the stages."""
