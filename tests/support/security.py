"""A broker that demands TLS or SASL, and enforces ACLs."""

import trustme
from aiokafka.protocol.admin import CreateAclsRequest
from cryptography.hazmat.primitives import serialization as pem

from stream_app.kafka.client import admin
from stream_app.local.broker import Broker
from stream_app.local.process import LOOPBACK, free_port
from tests.support.deployment import finish

PASSWORD = "correct-horse-battery"
RESOURCES = {"topic": 2, "group": 3}
OPERATIONS = {"read": 3, "write": 4, "create": 5, "describe": 8, "describe_configs": 10}
PREFIXED, ALLOW = 4, 3


class SecuredBroker(Broker):
    """The users `trusted` and `CN=trusted` may do anything, `limited` only what it is granted."""

    def __init__(self, directory):
        authority = trustme.CA()
        self.ca_file, self.client_file, server_file = (
            directory / f"{name}.pem" for name in ("ca", "client", "server")
        )
        authority.cert_pem.write_to_path(self.ca_file)
        self.client = authority.issue_cert("client.example", common_name="trusted")
        self.client.private_key_and_cert_chain_pem.write_to_path(self.client_file)
        server = authority.issue_cert(LOOPBACK)
        # Kafka reads only PKCS #8 keys.
        server_file.write_bytes(pkcs8(server) + server.cert_chain_pems[0].bytes())

        ports = {protocol: free_port() for protocol in ("SSL", "SASL_SSL", "SASL_PLAINTEXT", "MISADVERTISED")}
        self.addresses = {protocol: f"{LOOPBACK}:{port}" for protocol, port in ports.items()}
        scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        plain = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_trusted="{PASSWORD}";'
        port = free_port()
        advertised = self.addresses | {
            "PLAINTEXT": f"{LOOPBACK}:{port}",
            "MISADVERTISED": f"{LOOPBACK}:{free_port()}",
        }
        protocols = {name: name for name in advertised} | dict.fromkeys(
            ["MISADVERTISED", "CONTROLLER"], "PLAINTEXT"
        )
        properties = {
            "advertised.listeners": ",".join(f"{name}://{address}" for name, address in advertised.items()),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": server_file,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca_file,
            "listener.name.ssl.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": "RULE:^.*CN=([a-z]+).*$/$1/,DEFAULT",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
            "listener.name.sasl_ssl.plain.sasl.jaas.config": plain,
            "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": scram,
            "listener.name.sasl_plaintext.plain.sasl.jaas.config": plain,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:trusted",
        }
        users = [
            f"--add-scram=SCRAM-SHA-512=[name={name},password={PASSWORD}]" for name in ("trusted", "limited")
        ]
        super().__init__(directory / "broker", port, properties, ports, users)

    def scram(self, username="trusted"):
        """Variables for `Deployment.configure`."""
        return {
            "kafka__brokers": self.addresses["SASL_SSL"],
            "kafka__ca_file": self.ca_file,
            "kafka__username": username,
            "kafka__password": PASSWORD,
        }

    def mutual_tls(self):
        """Variables for `Deployment.configure`."""
        return {
            "kafka__brokers": self.addresses["SSL"],
            "kafka__ca_file": self.ca_file,
            "kafka__cert_file": self.client_file,
        }


def pkcs8(certificate, password=None):
    key = pem.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    encryption = pem.BestAvailableEncryption(password.encode()) if password else pem.NoEncryption()
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, encryption)


def grant(settings, resource, prefix, *operations):
    """Let the user `limited` do `operations` on every topic or group whose name has `prefix`."""

    async def send():
        async with admin(settings) as client:
            for operation in operations:
                acl = (
                    RESOURCES[resource],
                    prefix,
                    PREFIXED,
                    "User:limited",
                    "*",
                    OPERATIONS[operation],
                    ALLOW,
                )
                response = await client._send_request(CreateAclsRequest(*acl))
                assert response.creation_responses[0][0] == 0

    finish(send())
