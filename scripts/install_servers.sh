#!/usr/bin/env bash
# Installs what the cluster tests start: Kafka, Elasticsearch, PostgreSQL, and a Kubernetes API server with its tools.
# Needs Debian or Ubuntu, and micromamba. CLUSTER_TOOLS names the folder, which the user `nobody` must be able to reach.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
tools=${CLUSTER_TOOLS:-/var/tmp/peerlode-tools-$(id -u)}
kafka=4.4.0
elasticsearch=8.19.21
mkdir -p "$tools"
[ -O "$tools" ] || { echo "$tools belongs to another user. Set CLUSTER_TOOLS." >&2; exit 1; }
cd "$tools"

packages=()
command -v mvn >/dev/null || packages+=(maven default-jre-headless)
command -v unzip >/dev/null || packages+=(unzip)
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql)
"$scripts/install_packages.sh" "${packages[@]}"

if [ ! -d kafka ]; then
    dependency() { echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"; }
    cat >pom.xml <<END
<project>
<modelVersion>4.0.0</modelVersion><groupId>peerlode</groupId><artifactId>broker</artifactId><version>1</version>
<dependencies>$(dependency org.apache.kafka kafka_2.13 $kafka)$(dependency org.slf4j slf4j-simple 1.7.36)</dependencies>
</project>
END
    mvn -q -B dependency:copy-dependencies -DoutputDirectory=kafka.partial
    mv kafka.partial kafka
fi

if [ ! -d elasticsearch ]; then
    mvn -q -B dependency:copy -DoutputDirectory=. \
        -Dartifact=org.elasticsearch.distribution.integ-test-zip:elasticsearch:$elasticsearch:zip
    unzip -qo elasticsearch-$elasticsearch.zip
    rm elasticsearch-$elasticsearch.zip
    chmod a+w elasticsearch-$elasticsearch/logs # its start script writes there, as whoever runs it
    mv elasticsearch-$elasticsearch elasticsearch
fi

if [ ! -x k8s/bin/kube-apiserver ]; then
    micromamba create -y -q -p "$tools/k8s" -c conda-forge kubernetes-server kubernetes-client etcd kustomize docker-compose
fi
