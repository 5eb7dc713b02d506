#!/bin/sh
# The service entry point of NVIDIA's DTS image, for the stand-in.
exec doca-hil sim dts run
