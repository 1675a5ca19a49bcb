"""`undershare serve`: an HTTP service and its pages, over the services that the commands use."""
