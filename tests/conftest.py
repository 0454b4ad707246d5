pytest_plugins = ["tests.support.service"]
