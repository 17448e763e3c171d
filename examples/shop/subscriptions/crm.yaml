connection: shop
path: /crm
events: [flow.completed, flow.abandoned]
flows: [returns]
