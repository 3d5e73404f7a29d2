# In megabytes.
memory: 32
