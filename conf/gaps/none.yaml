# Leave every gap as it is.
method: none
causal: false
