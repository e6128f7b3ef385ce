"""Native language identification: language models, features and classifiers."""
