"""The scripts of Jostle's Maya module: its menu, windows and set-up, and the bridge to USD prims.

Scripts may rely on the plug-in's commands and nodes, and on `school` and `bake`. The rest is private.
"""
