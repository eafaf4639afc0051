"""What the routes of several resources share."""

from skerry.http.call import Call
from skerry.image.service import ImageService

ImageCall = Call[ImageService]
