"""Address groups: lists of CIDRs that the rules of security groups refer to."""
