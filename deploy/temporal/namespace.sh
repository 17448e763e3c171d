# The port opens a little before the server can take requests.
for _ in $(seq 60); do
    temporal operator namespace describe --namespace default >/dev/null && exit 0
    temporal operator namespace create --namespace default --retention 720h
    sleep 2
done
exit 1
