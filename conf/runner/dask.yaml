# Cells run on a Dask cluster whose workers have aqlib installed. They need no shared disk.
kind: dask
address: ${oc.env:DASK_SCHEDULER_ADDRESS,null}
time_limit: null
