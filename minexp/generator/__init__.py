"""The Collection Rules Generator (section 4): rules from data, from trees and from black boxes."""
