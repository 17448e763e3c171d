# Start it with: turnkeeper example-service
url: http://127.0.0.1:8900/shop
