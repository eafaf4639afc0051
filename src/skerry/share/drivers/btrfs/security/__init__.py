"""A share server's membership of Active Directory, a Kerberos realm or an LDAP directory."""
