# The same as `turnkeeper up` sets: cli/launcher/local_services.py has the reasons.
system.enableActivityEagerExecution: [{ value: true }]
history.transferProcessorEnsureCloseBeforeDelete: [{ value: false }]
history.timerProcessorMaxTimeShift: [{ value: 200ms }]
