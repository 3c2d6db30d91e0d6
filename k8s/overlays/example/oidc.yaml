# The gateway fetches the issuer's signing keys.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-issuer
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: gateway}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 192.0.2.0/24} # the issuer's addresses
      ports: [{port: 443}]
