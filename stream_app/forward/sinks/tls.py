"""TLS towards a receiver. There is no way to turn verification off."""

import ssl

from stream_app.errors import UserError
from stream_app.settings.sinks import NetworkSinkSettings


def tls_context(options: NetworkSinkSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=options.ca_file)
        if options.cert_file:
            context.load_cert_chain(options.cert_file, options.key_file, password="")
    except OSError as error:
        raise UserError(
            f"cannot load ca_file, cert_file or key_file ({error.strerror}); give unencrypted PEM files"
        ) from None
    return context
