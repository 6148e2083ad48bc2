"""Reading what users hand over: images, YAML files and names of plug-ins."""
