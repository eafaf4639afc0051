"""Volume attachments: attaching volumes to an existing server, and detaching them.

Their operations own the attachment and not the server, so that several can run at the same time.
"""
